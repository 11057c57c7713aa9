core_libcgraph_core_la_SOURCES += \
	core/train/batch.c \
	core/train/checkpoint.c \
	core/train/gradient.c \
	core/train/review.c \
	core/train/targets.c \
	core/train/task.c \
	core/train/train.h \
	core/train/trainer.c \
	core/train/update.c
