package io.millrace.simulation.flow;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/**
 * Gives each record one of a few keys, whatever its partition was. Closers go to every partition.
 *
 * @param keptOneIn filters, so that a busy task may write little or nothing
 * @param atOnce whether it repartitions here, or leaves that to the next operator that needs it
 */
record Regroup(Flow input, int partitions, int keys, int keptOneIn, boolean atOnce) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        KStream<String, String> regrouped = input.build(builder, taps)
                .flatMap((key, value) -> keysOf(key, value).stream()
                        .map(next -> KeyValue.pair(next, value))
                        .toList());
        return atOnce ? regrouped.repartition() : regrouped;
    }

    @Override
    public List<Item> compute(Audit audit) {
        return input.compute(audit).stream()
                .flatMap(item -> keysOf(item.key(), item.value()).stream().map(key -> item.with(key, item.value())))
                .toList();
    }

    private List<String> keysOf(String key, String value) {
        if (Item.isCloser(value)) {
            return IntStream.range(0, partitions)
                    .mapToObj(partition -> Item.keyIn(partition, partitions, Item.firstOf(value)))
                    .toList();
        }
        int hash = Item.hash(key + Item.firstOf(value));
        return hash / keys % keptOneIn == 0 ? List.of(Input.key(hash % keys, partitions)) : List.of();
    }

    @Override
    public List<Flow> inputs() {
        return List.of(input);
    }

    @Override
    public boolean isRekeyed() {
        return !atOnce;
    }

    @Override
    public long aheadMs() {
        return atOnce ? 0 : input.aheadMs();
    }
}
