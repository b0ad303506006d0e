from trialsift.cli import main

main(prog_name="trialsift")
