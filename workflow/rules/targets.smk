for target in SCHEDULE.sections:

    rule:
        name:
            target
        input:
            SCHEDULE.files(target),
