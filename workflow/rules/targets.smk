for target in SCHEDULE.targets:

    rule:
        name:
            target
        input:
            SCHEDULE.files(target),
