from guidang.commands._tables import print_table


def test_no_cell_or_header_steers_the_terminal(capsys):
    print_table(["名\x1b[2J"], [["甲\x1b]0;乙\u202e丙"], ["[red]丁"]])
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and "\u202e" not in printed
    assert "甲 ]0;乙 丙" in printed and "[red]丁" in printed
