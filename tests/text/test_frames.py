from attitude_core.text.frames import Entry, Matcher

MATCHER = Matcher([("ввести", "start"), ("ввести санкции", "punish"), ("помочь", "help")])


def test_the_longest_entry_is_found_in_any_inflection():
    assert list(MATCHER.find(["Вчера", "ввела", "санкцию"])) == [Entry(1, 3, "punish", False)]


def test_negation_is_noted_and_a_masked_name_breaks_an_entry():
    found = list(MATCHER.find(["не", "помогли", "ввести", "", "санкции"]))
    assert found == [Entry(1, 2, "help", True), Entry(2, 3, "start", False)]
