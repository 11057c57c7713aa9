EXTRA_DIST += \
	specs/policy.json specs/policy.input.json specs/policy.expected.json \
	specs/preprocess.json specs/preprocess.input.json specs/preprocess.expected.json \
	specs/two-heads.json specs/two-heads.input.json specs/two-heads.expected.json \
	specs/xor.json specs/xor.input.json specs/xor.expected.json
