"""Whether a page is about its company's prices."""

from intel.reading.page import Page
from intel.reading.vocabulary import words


def is_about_pricing(page: Page) -> bool:
    headings = [line.text for line in page.lines if line.heading in (1, 2) and len(line.text) < 60]
    headings = [text for text in headings if not words("{questions}").search(text.lower())]
    types = [str(item.get("@type")) for item in page.json_ld] if len(page.title) > 60 else []
    if any("Article" in each or "Posting" in each for each in types) and page.published:
        return False
    if words("(?!cost|fee|rate){pricing}").search(" ".join([page.title, page.url, *headings[:40]]).lower()):
        return True
    if words("buy|purchase|order|acheter|comprar|kaufen").search(page.title[:30].lower()):
        # A shop is called so too.
        return any(
            words(r"li[cz]en[sczç]\w+|software|download|herunterladen").search(line.lower) for line in page.lines
        )
    labels = (line for line in page.body if len(line.text) < 30 and not line.clickable)
    return any(
        words(r"(?:our |simple )?(?:plans (?:and|&) )?pricing(?: plans?)?").fullmatch(line.lower) for line in labels
    )
