#!/bin/sh
# However a run of cgraph-train ends, its file resumes to the bits of an unbroken run.
. "$SOURCE_DIR/tests/train/jobs.sh"

endless='"steps": 2000000000, '$both

# resumes FILE: twenty more steps from it end as if the run had never stopped.
resumes() {
    job "$endless"
    run 0 cgraph-train job.json --resume "$1" --steps 0
    end=$(($(field steps) + 20))
    run 0 cgraph-train job.json --resume "$1" --steps "$end" --save resumed.safetensors
    run 0 cgraph-train job.json --steps "$end" --save unbroken.safetensors
    cmp resumed.safetensors unbroken.safetensors
}

from_every_step() {
    job '"steps": 13, '"$both"
    run 0 cgraph-train job.json --save whole.safetensors
    loss=$(field loss)
    for step in $(seq 0 13); do
        run 0 cgraph-train job.json --steps "$step" --save model.safetensors
        run 0 cgraph-train job.json --resume model.safetensors --save model.safetensors
        holds "$(field steps) == 13 && $(field loss) == $loss"
        cmp model.safetensors whole.safetensors
    done
}

# Nearly all of such a run's time goes into writing its file.
after_kill_9() {
    for delay in 0 0.003 0.007 0.013 0.031; do
        job '"checkpoint_every": 1, '"$endless"
        rm -f model.safetensors
        cgraph-train job.json --save model.safetensors &
        await model.safetensors
        sleep "$delay"
        kill -9 $!
        wait $! || true
        resumes model.safetensors
    done
}

after_a_signal() {
    job '"checkpoint_every": 500, '"$endless"
    env --default-signal=INT cgraph-train job.json --save model.safetensors >stdout 2>stderr &
    await model.safetensors
    kill -s "$1" $!
    wait $!
    stopped=$(field steps)
    has stderr "after step $stopped" --resume
    run 0 cgraph-train job.json --resume model.safetensors --steps 0
    holds "$(field steps) == $stopped"
    resumes model.safetensors
}

# A run that heeded the signal would write one more file at most.
an_ignored_interrupt_stays_ignored() {
    job '"checkpoint_every": 1, '"$endless"
    (trap '' INT && exec cgraph-train job.json --save model.safetensors >stdout) &
    await model.safetensors
    kill -s INT $!
    for _ in 1 2 3 4; do
        rm model.safetensors
        await model.safetensors
    done
    kill -s TERM $!
    wait $!
}

nothing_that_is_read_is_saved_over() {
    job '"steps": 1, "data": '"$(data 'rows*.csv' 5)"', "validation": "source",
        "inputs": "x", "targets": "y", "loss": "mse"'
    mv job.json job && cp rows.csv rows2.csv && cp rows.csv held.csv
    data held.csv 5 >source
    for name in job rows2.csv source held.csv; do
        spares "$name" cgraph-train job --save "$name"
    done
    run 0 cgraph-train job --save checkpoint
    spares checkpoint cgraph-run checkpoint --check --save checkpoint
    run 1 cgraph-train job --save curves --tensorboard curves
    [ ! -s stdout ]
}

a_model_of_any_name_gives_way_to_its_successor() {
    job '"steps": 1, '"$fit"
    run 0 cgraph-train job.json --save policy
    cp policy before
    model='"policy"'
    job '"steps": 1, '"$fit"
    run 0 cgraph-train job.json --save policy
    if cmp -s before policy; then fail 'it did not train on'; fi
}

processes_that_cannot_be_joined_are_refused() {
    job '"steps": 1, '"$fit"
    for variable in PMI_SIZE=2 PMIX_RANK=0 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=1; do
        run 1 env "$variable" cgraph-train job.json --save model
        has stderr "$variable"
        [ ! -e model ]
    done
    run 0 env SLURM_NTASKS=4 SLURM_PROCID=0 cgraph-train job.json
    run 0 env SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0 cgraph-train job.json
}

a_loss_that_is_not_finite_keeps_the_last_file() {
    job '"steps": 9, "checkpoint_every": 2, "data": '"$(data rows.csv 5)"',
        "inputs": "x", "targets": "y", "loss": "mse"'
    { rows 15 && echo 0,0,1e30,0,0; } >rows.csv
    run 1 cgraph-train job.json --save model.safetensors
    has stderr 'not finite' 'step 4'
    run 0 cgraph-train job.json --steps 2 --save good.safetensors
    cmp model.safetensors good.safetensors
}

another_jobs_file_is_refused() {
    job '"steps": 2, '"$fit"
    run 0 cgraph-train job.json --save model.safetensors
    run 0 cgraph-run model.safetensors --check --save plain.safetensors
    run 1 cgraph-train job.json --resume plain.safetensors
    has stderr plain.safetensors 'not a checkpoint'
    job '"steps": 4, '"$both"
    run 1 cgraph-train job.json --resume model.safetensors
    has stderr model.safetensors '2 tasks' --weights
    run 0 cgraph-train job.json --weights model.safetensors
}

# The data starts with the one task's pass and batches.
a_damaged_position_is_refused() {
    job '"steps": 4, '"$fit"
    run 0 cgraph-train job.json --steps 2 --save model.safetensors
    header=$(od -An -N4 -tu4 model.safetensors)
    printf '\177' | dd of=model.safetensors bs=1 seek=$((8 + header + 15)) conv=notrunc 2>/dev/null
    run 1 cgraph-train job.json --resume model.safetensors
    has stderr model.safetensors damaged
}

check from_every_step
check a_damaged_position_is_refused
check after_kill_9
check after_a_signal INT
check after_a_signal TERM
check an_ignored_interrupt_stays_ignored
check nothing_that_is_read_is_saved_over
check a_model_of_any_name_gives_way_to_its_successor
check processes_that_cannot_be_joined_are_refused
check a_loss_that_is_not_finite_keeps_the_last_file
check another_jobs_file_is_refused
finish
