from aimscope_app.cli.main import main

main()
