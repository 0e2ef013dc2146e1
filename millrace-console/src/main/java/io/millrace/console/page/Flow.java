package io.millrace.console.page;

import io.millrace.spi.Counter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The {@link Counter}s of one node and detail, over all tasks. */
record Flow(Counter.Kind kind, String node, String detail, Amount records) {
    private record Key(Counter.Kind kind, String node, String detail) {}

    static List<Flow> summed(Stream<Flow> flows) {
        Map<Key, Amount> sums = new LinkedHashMap<>();
        flows.forEach(flow -> sums.merge(new Key(flow.kind, flow.node, flow.detail), flow.records, Amount::plus));
        return sums.entrySet().stream()
                .map(sum -> new Flow(
                        sum.getKey().kind(), sum.getKey().node(), sum.getKey().detail(), sum.getValue()))
                .toList();
    }
}
