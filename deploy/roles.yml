# The rights that trialsift needs, for TRIALSIFT_INDEX=trials. In Elasticsearch's format, which OpenSearch does not read.
trialsift_web:
  indices:
    - names: ["trials", "trials.*", "trials-*"]
      privileges: [read, view_index_metadata]
    # Experiments, clicks and grades.
    - names: ["trials-lab-*"]
      privileges: [write, manage]

trialsift_load:
  cluster: [monitor]
  indices:
    - names: ["trials", "trials.*", "trials-*"]
      privileges: [read, write, manage]
