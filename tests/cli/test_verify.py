import csv
import json
from pathlib import Path

GAMES = Path(__file__).parents[1] / "games"


def test_sound_rules_pass_and_what_they_print_stays_out_of_the_result(plymark):
    done = plymark("verify", GAMES / "rooms.js", "--games", 5, "--format", "json")
    result = json.loads(done.stdout)
    assert (result["passed"], result["exhaustive"], result["games"], result["fault"]) == (True, True, 5, None)
    assert "Rooms is ready" in done.stderr


def test_a_difference_fails_with_its_line(plymark):
    pair = [f"{GAMES}/faulty.py:Count", "--against", f"{GAMES}/faulty.py:ExtraTurn"]
    shown = plymark("verify", *pair, status=1).stdout
    assert "The shortest line to it:" in shown
    assert shown.split("\n")[-2] == "1 3 3 3"
    (row,) = csv.DictReader(plymark("verify", *pair, "--format", "csv", status=1).stdout.splitlines())
    assert (row["passed"], row["kind"], row["line"]) == ("0", "turn", "1 3 3 3")
