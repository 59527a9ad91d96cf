def solve(blanks):
    gammas, *_ = blanks["grid"].values()
    cells = {
        (int(heading.strip("$C= ")), gamma): [int(one) for one in cell.split("/")]
        for heading, row in list(blanks["grid"].items())[1:]
        for gamma, cell in zip(gammas, row, strict=True)
    }
    assert all(held_out <= training <= 100 for training, held_out in cells.values())
    best = max(cells, key=lambda place: cells[place][1])
    training, held_out = cells[blanks["C"], blanks["gamma"]]
    # The three cases are far apart, so that no verdict is a matter of taste.
    verdicts = {
        "It underfits.": training <= 80,
        "It overfits.": training - held_out >= 15,
        "It fits well.": held_out >= 85 and training - held_out <= 6,
    }
    (verdict,) = [one for one in verdicts if verdicts[one]]
    return [verdict, best, lambda option: "test set" in option], {"C": best[0], r"\gamma": best[1]}
