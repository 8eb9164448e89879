from guidang.main import main

main(prog_name="guidang")
