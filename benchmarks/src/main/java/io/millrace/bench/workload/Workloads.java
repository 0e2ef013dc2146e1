package io.millrace.bench.workload;

import io.millrace.bench.nexmark.Query;
import io.millrace.bench.operators.Duplicates;
import io.millrace.bench.operators.Expiring;
import io.millrace.bench.operators.Lookup;
import io.millrace.bench.operators.Timeouts;
import io.millrace.bench.orders.Bookkeeper;
import io.millrace.bench.orders.LargeOrders;
import io.millrace.bench.orders.Profiles;
import io.millrace.bench.orders.Revenue;
import io.millrace.bench.orders.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The list of workloads. */
public final class Workloads {
    private Workloads() {}

    public static List<Workload> all() {
        Stream<Workload> operators = Stream.of(
                new MapFilter(),
                new Count("count", Map.of()),
                new Count("count-eos", Map.of("processing.guarantee", "exactly_once_v2")),
                new Reduce(),
                new Hopping(),
                new Regroup(),
                new FinalCounts(),
                new Session(),
                new Sliding(),
                new StreamJoin(),
                new StreamTableJoin(),
                new TableJoin(),
                new ForeignKeyJoin(),
                new Scans(true),
                new Scans(false),
                new LargeValues(),
                new LargeUpdates(),
                new LargeOrders(),
                new Profiles(),
                new Revenue(),
                new Words(),
                new Bookkeeper(),
                new Lookup("lookup", Map.of()),
                new Lookup("lookup-eos", Map.of("processing.guarantee", "exactly_once_v2")),
                new Expiring(),
                new Timeouts(),
                new Duplicates(),
                new Restore(false),
                new Restore(true));
        return Stream.concat(operators, Query.queries().stream()).toList();
    }

    public static Optional<Workload> named(String name) {
        return all().stream().filter(workload -> workload.name().equals(name)).findFirst();
    }
}
