#!/bin/sh
# What cgraph-run may write over, and what it says of files in a wrong format.
# shellcheck source=tests/tools/lib.sh
. "$SOURCE_DIR/tests/tools/lib.sh"

write_model() {
    echo '{"type": "dense", "units": 1, "weights_spec": 2}' >part.json
    echo '["part.json"]' >model
    feed '[[1]]'
}

nothing_that_is_read_is_saved_over() {
    write_model
    cp stdin first && cp stdin second && echo '[[2]]' >want
    cp "$BUILD_DIR/tests/tools/.libs/total.so" .
    ln -s second soft && ln part.json hard
    spares model cgraph-run --save "$PWD/./model" model
    spares hard cgraph-run --save hard model
    spares second cgraph-run --save soft model first second
    spares stdin cgraph-run --save stdin model
    spares want cgraph-run --save want --expect want model
    spares total.so cgraph-run --save total.so --plugin total.so model
    run 0 cgraph-run --save first model
}

only_a_saved_model_gives_way_to_its_successor() {
    write_model
    run 0 cgraph-run --save saved.bin model
    run 0 cgraph-run --save saved.bin saved.bin
    run 0 cgraph-run --save saved.bin --weights saved.bin model
    prints '[[2.0]]'
    spares saved.bin cgraph-run --save saved.bin saved.bin saved.bin
    sed 's/cgraph\.spec/others.note/' saved.bin >plain.bin
    spares plain.bin cgraph-run --save plain.bin --weights plain.bin model
}

a_save_that_must_fail_does_so_before_any_result() {
    write_model
    for name in new.onnx new.JSON absent/new . ''; do
        run 1 cgraph-run --save "$name" model
        prints
    done
}

a_spec_may_come_through_a_pipe() {
    echo 1 >input
    echo '["negate"]' | cgraph-run /dev/stdin input >stdout
    prints -1.0
}

# is_named FIRST-BYTES NAME
is_named() {
    write_model
    for foreign in m.pt m.safetensors; do
        # shellcheck disable=SC2059 # the bytes are escapes
        printf "$1" >"$foreign"
        run 1 cgraph-run "$foreign"
        has stderr "$foreign" "$2"
        run 1 cgraph-run --weights "$foreign" model
        has stderr "$foreign" "$2"
    done
}

check nothing_that_is_read_is_saved_over
check only_a_saved_model_gives_way_to_its_successor
check a_save_that_must_fail_does_so_before_any_result
check a_spec_may_come_through_a_pipe
check is_named 'PK\3\4\0\0\10\10\0\0' PyTorch
check is_named '\200\2\212\nl\374\234F\371' PyTorch
check is_named '\37\213\10\0\0\0\0\0\0\3' gzip
check is_named '\377\376[\0]\0' UTF-16
finish
