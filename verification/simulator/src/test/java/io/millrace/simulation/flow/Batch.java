package io.millrace.simulation.flow;

import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * A whole input, by topic.
 *
 * @param ended whether time has moved on for good. If not, each operator's time is the highest timestamp that it got.
 */
public record Batch(Map<String, List<Item>> topics, int partitions, boolean ended) {
    /** The time, by key, of an operator that got these items. */
    ToLongFunction<String> timeAfter(List<Item> items) {
        Map<Integer, Long> highestMs = items.stream()
                .collect(Collectors.toMap(
                        item -> Item.partitionOf(item.key(), partitions), Item::timestampMs, Math::max));
        return key -> ended ? Long.MAX_VALUE : highestMs.get(Item.partitionOf(key, partitions));
    }
}
