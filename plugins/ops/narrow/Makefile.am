plugins_ops_la_SOURCES += \
	plugins/ops/narrow/dense.c \
	plugins/ops/narrow/integer-matmul.c \
	plugins/ops/narrow/narrow.h \
	plugins/ops/narrow/quantize.c \
	plugins/ops/narrow/widen.c

plugins_ops_libkernels_la_SOURCES += \
	plugins/ops/kernels/conversions.h \
	plugins/ops/kernels/integer-product.h \
	plugins/ops/kernels/narrow-product.h \
	plugins/ops/kernels/panel.h \
	plugins/ops/kernels/quantized.h \
	plugins/ops/kernels/scalar-quantized.c \
	plugins/ops/kernels/short-lanes.h \
	plugins/ops/kernels/vector-quantized.c

if X86_64
plugins_ops_libavx2_la_SOURCES += plugins/ops/kernels/vector-quantized.c
plugins_ops_libavx512_la_SOURCES += plugins/ops/kernels/vector-quantized.c
endif
