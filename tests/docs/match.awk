# awk -f match.awk EXPECTED GOT: succeeds if the two files say the same. Spaces do not count,
# numbers may differ by rounding, and "..." stands for any text, on any number of lines.

function tokenize(text, tokens,    count) {
    while (match(text, /\.\.\.|-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?|[^ \t\n]/)) {
        tokens[++count] = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
    }
    return count
}

function magnitude(number) {
    return number < 0 ? -number : number
}

function same(a, b) {
    if (a b ~ /[.e]/ && a ~ /[0-9]/ && b ~ /[0-9]/)
        return magnitude(a - b) <= 1e-5 + 1e-4 * magnitude(a + 0)
    return a "" == b ""
}

FILENAME == ARGV[1] { expected_text = expected_text $0 "\n" }
FILENAME != ARGV[1] { got_text = got_text $0 "\n" }

END {
    expected_count = tokenize(expected_text, expected)
    got_count = tokenize(got_text, got)
    for (e = g = 1; g <= got_count;) {
        if (expected[e] == "...") {
            after_gap = ++e
            gap_end = g
        } else if (e <= expected_count && same(expected[e], got[g])) {
            e++
            g++
        } else if (after_gap) {
            e = after_gap
            g = ++gap_end
        } else {
            exit 1
        }
    }
    while (expected[e] == "...")
        e++
    exit e <= expected_count
}
