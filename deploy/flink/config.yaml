# Flink's settings for cluster.py, which adds the ports, slots and folders.

# Flink has no authentication, so nothing listens beyond this machine.
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1

# Each job loads Beam's classes anew. Python workers use memory outside these sizes.
jobmanager.memory.process.size: 1600m
jobmanager.memory.jvm-metaspace.size: 512m
taskmanager.memory.process.size: 2304m
taskmanager.memory.jvm-metaspace.size: 512m

# On Flink 2, Beam runs a batch job on the streaming engine, where grouped data is state. RocksDB
# keeps that on disk; the default keeps it on the heap. Side inputs stay on the heap either way.
state.backend.type: rocksdb

# Every step of a job can be run again, so a lost task manager need not end it.
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 3
restart-strategy.fixed-delay.delay: 5 s
# A job that is left with too few slots fails after this long.
slot.request.timeout: 2 min
