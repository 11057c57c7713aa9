EXTRA_DIST += \
	specs/data/drive.safetensors \
	specs/data/episodes.tfrecord.gz \
	specs/data/flows.csv \
	specs/data/json-lines.expected.jsonl \
	specs/data/json-lines.json \
	specs/data/moves.jsonl \
	specs/data/table.expected.jsonl \
	specs/data/table.json \
	specs/data/tensors.expected.jsonl \
	specs/data/tensors.json \
	specs/data/trajectories.expected.jsonl \
	specs/data/trajectories.json
