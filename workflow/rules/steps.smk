# One rule for each kind of step in dipolebench.plan, which names its inputs, outputs and settings.
wildcard_constraints:
    key="[0-9a-f]{16}",


for kind in SCHEDULE.rules:

    rule:
        name:
            kind.name
        input:
            unpack(inputs_of(kind)),
        output:
            outputs_of(kind),
        log:
            SCHEDULE.log(kind),
        group:
            kind.group
        localrule: kind.local
        conda:
            "../../envs/dipolebench.yaml"
        threads: 1
        resources:
            mem_mb=for_step(kind, memory_mb),
            runtime=for_step(kind, runtime_minutes),
        params:
            launcher=launcher,
            order=order_for(kind),
        shell:
            "printf %s {params.order:q} | {params.launcher:q} 2>&1 | tee -- {log:q}"


rule stamp:
    """The input through which a file for users is marked out of date."""
    output:
        touch(SCHEDULE.stamp("{step}")),
    localrule: True
