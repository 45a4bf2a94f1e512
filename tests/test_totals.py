import pickle
from collections import namedtuple

from actionrec.recognizer.totals import ActionTotal, Totals

Bout = namedtuple("Bout", "start end label")


def test_one_file_longest_first():
    totals = Totals([Bout(0, 2, "wave"), Bout(2, 7, "walk"), Bout(8, 9, "wave")], scanned=10)
    assert totals.actions() == [ActionTotal("walk", 5, 0.5, 1), ActionTotal("wave", 3, 0.3, 2)]


def test_the_total_counts_the_time_of_files_with_no_action():
    total, first = Totals(), Totals([Bout(0, 4, "walk")], 5)
    for totals in (first, Totals([Bout(1, 2, "walk"), Bout(2, 7, "run")], 10), Totals([], 5)):
        total.include(totals)
    assert total.scanned == 20
    assert total.actions() == [ActionTotal("run", 5, 0.25, 1), ActionTotal("walk", 5, 0.25, 2)]
    assert first.actions() == [ActionTotal("walk", 4, 0.8, 1)]


def test_people_at_once_add_up():
    assert Totals([Bout(0, 4, "walk"), Bout(0, 2, "walk")], 4).actions() == [ActionTotal("walk", 6, 1.5, 2)]


def test_a_photo_is_a_bout_without_time():
    assert Totals([Bout(0, 0, "sit")]).actions() == [ActionTotal("sit", 0, 0, 1)]
    assert Totals().actions() == []


def test_a_stream_is_not_kept():
    totals = Totals(Bout(start, start + 1, "walk") for start in range(10_000))
    totals.scanned = 20_000
    assert totals.actions() == [ActionTotal("walk", 10_000, 0.5, 10_000)]
    assert len(pickle.dumps(totals)) < 500
