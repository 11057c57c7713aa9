/* The state of loading one spec. */
#ifndef CORE_MODEL_LOADER_H
#define CORE_MODEL_LOADER_H

#include "model/model.h"

/* "$included" marks the root of a file that was inlined on saving. */
#define CGRI_ROOT_KEYS "input_space", "components", "plugins", "$schema", "$included"

/* The "components" of one file, which its refs and those of the files that it includes can see. */
typedef struct cgri_library {
    const struct cgri_library *outer;
    const cgr_nest *specs;
    cgr_component *owner;
    cgr_map *made; /* by name; loading is done once a component has a target */
} cgri_library;

typedef struct cgri_loader {
    cgr_model *model;
    cgr_arena *arena;
    cgr_error *error;
    cgr_map *includes; /* by real path */
    size_t count;      /* of components, refs too */
    size_t depth;      /* of specs, refs and includes that are being loaded */
    size_t levels;     /* of containers among them */
    const cgr_type *implicit;
} cgri_loader;

/* What a type's `create` is lent. */
typedef struct cgri_load {
    cgr_load lent;
    cgri_loader *loader;
    const cgri_library *library;
    cgr_component *component;
    const cgr_method **methods;
    size_t method_count;
    cgr_map *method_names;
} cgri_load;

/* Fills a component whose spec is no ref or include. `root` is for that of a file. */
cgr_status cgri_create(cgri_loader *loader, cgr_component *component, const cgri_library *library,
                       bool root);

/* A file that a spec includes. It is parsed once, however often it is included. */
typedef struct cgri_include {
    const cgr_nest *json;
    bool open; /* its components are being made, so meeting it again is a cycle */
} cgri_include;

/* The file that the text `name` includes. */
cgri_include *cgri_include_file(cgri_loader *loader, const cgr_nest *name);

#endif
