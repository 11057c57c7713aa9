# Turns a Markdown page into a shell script of calls to the functions in samples.sh. The text of
# each sample, command and expected output goes to a file of its own in the folder `parts`.

function quoted(text) {
    gsub(/'/, "'\\''", text)
    return "'" text "'"
}

function start_part(name) {
    if (part)
        close(part)
    part = parts "/" name
    printf "" >part
    return part
}

function call(function_name, arguments) {
    print "line=" NR "; " function_name " " arguments
}

!inside && /^<!-- [a-z ]+: .* -->$/ {
    colon = index($0, ":")
    key = substr($0, 6, colon - 6)
    text = substr($0, colon + 2, length($0) - colon - 5)
    if (key == "given")
        given = text
    else if (key == "not run")
        unrun = 1
    else
        call(key "_directive", quoted(text))
    next
}

!inside && /^ *```/ {
    inside = 1
    indent = index($0, "`")
    split(substr($0, indent + 3), words, " ")
    language = words[1]
    start_part(NR)
    if (unrun)
        call("unrun_sample", quoted(part) " " quoted(language))
    else if (language != "console")
        call("sample", quoted(part) " " quoted(language) " " quoted(words[2]) " " quoted(given))
    session = language == "console" && !unrun
    given = unrun = command = ""
    next
}

inside && /^ *```$/ {
    inside = 0
    next
}

inside {
    $0 = substr($0, indent)
    if (session && /^\$ /) {
        command = NR
        call("console_command", quoted(start_part(command)))
        $0 = substr($0, 3)
        typing = 1
    }
    print >part
    if (session && typing && !/[\\|]$/) {
        start_part(command ".output")
        typing = 0
    }
}
