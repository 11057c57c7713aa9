#!/bin/sh
# cgraph-data, and the sources in specs/data.
# shellcheck source=tests/tools/lib.sh
. "$SOURCE_DIR/tests/tools/lib.sh"

# sheet OPTIONS LINE...: writes source.json, a table of these lines.
sheet() {
    echo "{\"type\": \"table\", \"files\": \"sheet.csv\", \"batch_size\": 2, $1}" >source.json
    shift
    printf '%s\n' "$@" >sheet.csv
}

example_gives_its_batches() {
    run 0 cgraph-data "$SOURCE_DIR/specs/data/$1.json"
    prints "$(cat "$SOURCE_DIR/specs/data/$1.expected.jsonl")"
}

selects_limits_and_counts() {
    sheet '"columns": {"a": "a", "b": "b"}, "repeat": true' a,b 1,2 3,4 5,6
    run 0 cgraph-data source.json --select b --limit 3
    prints '[2.0, 4.0]' '[6.0]' '[2.0, 4.0]'
    run 0 cgraph-data source.json --select a --limit 1 --typed
    has stdout '"dtype": "float32"' '"shape": [2]'
    run 0 cgraph-data source.json --count
    prints '{"batches": 2}'
    run 0 cgraph-data source.json --count --limit 5
    prints '{"batches": 5}'
    run 1 cgraph-data source.json --select c
    has stderr --select '"c"'
}

batches_before_a_failure_stand() {
    sheet '"columns": {"a": "a"}' a 1 2 x
    run 1 cgraph-data source.json
    prints '{"a": [1.0, 2.0]}'
    has stderr 'sheet.csv: line 4'
    run 1 cgraph-data source.json --count
    prints
}

wrong_usage() {
    run 2 cgraph-data
    run 2 cgraph-data a.json b.json
    run 2 cgraph-data a.json --fit mean
    has stderr 'standardize or quantile'
    run 2 cgraph-data a.json --fit quantile --count
}

fits_standardize_to_each_element() {
    sheet '"columns": {"x": ["a", "b"], "y": "a"}, "repeat": true' a,b 1,100 1,108 5,100 5,108
    cgraph-data source.json --fit standardize >fitted.json
    echo '["fitted.json"]' >model.json
    feed '{"x": [[7, 100]], "y": [1]}'
    echo '{"x": [[2, -1]], "y": [-1]}' >expected.json
    run 0 cgraph-run model.json --expect expected.json
}

fits_quantiles_between_the_values() {
    sheet '"columns": {"a": "a"}' a 999 0
    run 0 cgraph-data source.json --fit quantile --select a
    prints "{\"boundaries\": [$(seq -s , -f %.0f.0 0 999)], \"type\": \"quantile\"}"
}

a_fit_of_trajectories_takes_their_batches() {
    source=$SOURCE_DIR/specs/data/trajectories.json
    cgraph-data "$source" --fit quantile >fitted.json
    cgraph-data "$source" --limit 1 >stdin
    run 0 cgraph-run fitted.json
    has stdout '"callee_users"' '"logits"'
}

a_fit_of_tuples_takes_tuples() {
    printf '[1, 2]\n[3, 6]\n' >rows.jsonl
    echo '{"type": "json-lines", "files": "rows.jsonl", "batch_size": 1,
           "space": ["float", "int"]}' >source.json
    cgraph-data source.json --fit standardize >fitted.json
    # shellcheck disable=SC2016
    feed '{"$tuple": [[3], [2]]}' && echo '{"$tuple": [[1], [-1]]}' >expected.json
    run 0 cgraph-run fitted.json --expect expected.json
}

a_fit_needs_finite_numbers() {
    sheet '"columns": {"a": {"column": "a", "missing": "NaN"}, "b": {"column": "b", "dtype": "string"}}' \
        a,b ,x
    run 1 cgraph-data source.json --fit standardize --select a
    has stderr finite
    run 1 cgraph-data source.json --fit quantile --select b
    has stderr string
    sheet '"columns": {"a": "a"}' a
    run 1 cgraph-data source.json --fit quantile
    has stderr 'no batch'
}

for type in json-lines table tensors trajectories; do
    check example_gives_its_batches "$type"
done
check selects_limits_and_counts
check batches_before_a_failure_stand
check wrong_usage
check fits_standardize_to_each_element
check fits_quantiles_between_the_values
check a_fit_of_trajectories_takes_their_batches
check a_fit_of_tuples_takes_tuples
check a_fit_needs_finite_numbers
finish
