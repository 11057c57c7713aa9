// A C++ host: prints the first action of specs/policy.json. CGR_SIZED is for C, so it fills the
// size itself.
#include <cgraph/cgr.h>

#include <cstdlib>
#include <iostream>
#include <memory>

static cgr_error error;

template <typename T> static T need(T result)
{
    if (!result) {
        std::cerr << error.message << '\n';
        std::exit(1);
    }
    return result;
}

template <typename T> static std::unique_ptr<T, void (*)(T *)> own(T *object, void (*release)(T *))
{
    return {need(object), release};
}

int main(int, char **argv)
{
    auto registry = own(cgr_registry_new(nullptr, &error), cgr_registry_release);
    need(cgr_registry_search(registry.get(), nullptr, nullptr, nullptr, &error) == CGR_OK);
    auto model = own(cgr_model_load(registry.get(), argv[1], &error), cgr_model_release);

    cgr_trace trace{};
    trace.size = sizeof trace;
    auto program = own(cgr_program_new(model.get(), &trace, &error), cgr_program_release);
    auto session = own(cgr_session_new(program.get(), &error), cgr_session_release);

    void *goal = need(cgr_session_input(session.get(), "goal", CGR_FLOAT32, 2, &error));
    const void *action = need(cgr_session_output(session.get(), "action", CGR_INT64, 1, &error));
    static_cast<float *>(goal)[1] = -2;
    need(cgr_session_run(session.get(), &error) == CGR_OK);
    std::cout << "action " << *static_cast<const int64_t *>(action) << '\n';
}
