// The built-in workloads.
#pragma once

#include "checker/history/workload.h"

namespace tsafe {

void add_register_workloads(Workloads& workloads);
void add_multi_register_workload(Workloads& workloads);
void add_kv_workload(Workloads& workloads);
void add_counter_workload(Workloads& workloads);
void add_set_workload(Workloads& workloads);
void add_collection_workloads(Workloads& workloads);
void add_etcd_workload(Workloads& workloads);

inline Workloads built_in_workloads() {
  Workloads workloads;
  for (const auto add :
       {add_register_workloads, add_multi_register_workload, add_kv_workload, add_counter_workload,
        add_set_workload, add_collection_workloads, add_etcd_workload}) {
    add(workloads);
  }
  return workloads;
}

}  // namespace tsafe
