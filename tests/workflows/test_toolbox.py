from intel.engine import open_engine
from intel.store.files import Shelf
from intel.workflows.toolbox import Toolbox
from tests.reports.made_up import small_market


def test_tools_read_only_the_profiles_that_they_show(settings, store, monkeypatch):
    small_market(store)
    read, original = [], Shelf._read
    with open_engine(settings, "test") as engine:
        tools = Toolbox(engine, "step")
        assert tools.rival_facts(named_in="No company.").sources == []
        monkeypatch.setattr(Shelf, "_read", lambda shelf, file: read.append(file.parent) or original(shelf, file))
        assert {text.title for text in tools.rival_facts(named_in="Is birch good?", us=True).sources} == {
            "Alder",
            "Birch",
        }
        assert tools.recent_changes().sources == []
    assert [one.name for one in read if one.parent.name == "profile"] == ["alder.test", "birch.test"]
