"""Write the same 100 input folders every time, and the checkpoint of a campaign that is under way."""

import json
from pathlib import Path

HERE = Path(__file__).parent

for number in range(1, 101):
    rows = [f"{second},{(number * 37 + second * 101) % 256}\n" for second in range(60)]
    folder = HERE / "inputs" / f"{number:03}"
    folder.mkdir(parents=True, exist_ok=True)
    # Someone opened 057 in a spreadsheet and saved it again, which put a byte-order mark in front.
    encoding = "utf-8-sig" if number == 57 else "utf-8"
    (folder / "readings.csv").write_text("second,brightness\n" + "".join(rows), encoding=encoding)

(HERE / "checkpoints").mkdir(exist_ok=True)
(HERE / "checkpoints" / "campaign.json").write_text(json.dumps({"last_done": "040"}) + "\n")
