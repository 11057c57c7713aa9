PLUGINS += plugins/train.la
plugins_train_la_SOURCES = \
	plugins/train/cross-entropy.c \
	plugins/train/loss.c \
	plugins/train/loss.h \
	plugins/train/optimizers.c \
	plugins/train/plugin.c \
	plugins/train/ppo.c \
	plugins/train/range.c \
	plugins/train/range.h \
	plugins/train/regression.c \
	plugins/train/rules.c \
	plugins/train/rules.h \
	plugins/train/schedule.c \
	plugins/train/schedule.h \
	plugins/train/surprisal.c \
	plugins/train/train.h \
	plugins/train/update.c
plugins_train_la_LDFLAGS = $(PLUGIN_LINK)
plugins_train_la_LIBADD = $(PLUGIN_CORE) -lm

# Loops marked "omp simd" become vector code, with no OpenMP library; sqrtf can only if it need not
# set errno. Without fused multiply-adds, every instruction set rounds an update alike. Sanitizers
# keep a loop scalar, which clang would warn of.
plugins_train_la_CFLAGS = $(AM_CFLAGS) -fopenmp-simd -fno-math-errno -fno-trapping-math \
	-ffp-contract=off -Wno-pass-failed
