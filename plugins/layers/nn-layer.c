/* nn-layer: an activation alone. */
#include "activation.h"
#include "layers.h"

static const cgr_nest *apply(cgr_call *call)
{
    return activation_apply(call, call->instance, call->arguments[0]);
}

static cgr_status create(cgr_load *load)
{
    activation *self = instance_new(load, sizeof *self);
    if (!self || activation_read(load, self) != CGR_OK)
        return load->error->status;
    return cgr_has(load->options, "activation") ? CGR_OK
                                                : cgr_load_method(load, identity_type.methods[0]);
}

const cgr_type nn_layer_type = CGR_TYPE(
    "nn-layer", .help = "An activation alone. Without one it returns any value unchanged.",
    .create = create, .options = CGR_OPTIONS(&activation_option, &activation_params_option),
    .methods = LAYER(apply, "Gives float32 of the same shape, but for crelu."));
