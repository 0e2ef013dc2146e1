package io.millrace.conformance.old;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueTransformerSupplier;

/** A random topology of the DSL's removed operators, among a few that stayed. */
@SuppressWarnings("deprecation")
public final class GeneratedDsl implements Application {
    private final Journal journal = new Journal();
    private final List<KStream<String, String>> streams = new ArrayList<>();
    private StreamsBuilder builder;
    private Random random;

    @Override
    public List<String> apply(Long seed, Path directory) {
        random = new Random(new SplittableRandom(seed).nextLong());
        Properties settings = Journal.settings(directory);
        settings.put(StreamsConfig.TOPOLOGY_OPTIMIZATION, random.nextBoolean() ? "all" : "none");
        settings.put("bootstrap.servers", "unused:1");
        builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
        streams.add(builder.stream("in"));
        for (int i = 0, steps = 2 + random.nextInt(6); i < steps; i++) {
            int from = random.nextBoolean() ? streams.size() - 1 : random.nextInt(streams.size());
            add(streams.get(from), "step" + i, random.nextBoolean());
        }
        for (int i = 0; i < streams.size(); i++) {
            streams.get(i).to("out" + i);
        }
        journal.run(builder.build(settings), settings, random, List.of("in"));
        return journal.lines;
    }

    private void add(KStream<String, String> stream, String name, boolean named) {
        switch (random.nextInt(10)) {
            case 0 -> branch(stream, name, named);
            case 1 ->
                streams.add(
                        named
                                ? stream.through(
                                        name, Produced.<String, String>as(name).withKeySerde(Serdes.String()))
                                : stream.through(name));
            case 2 -> streams.add(stream.selectKey((key, value) -> "k" + (Objects.hashCode(value) & 1)));
            case 3, 4 -> count(stream, name);
            default -> userCode(stream, name, named);
        }
    }

    @SuppressWarnings("unchecked")
    private void branch(KStream<String, String> stream, String name, boolean named) {
        Predicate<String, String> first = (key, value) -> key.endsWith("0");
        Predicate<String, String> second = (key, value) -> Objects.hashCode(value) % 3 != 0;
        streams.addAll(List.of(named ? stream.branch(Named.as(name), first, second) : stream.branch(first, second)));
    }

    private void userCode(KStream<String, String> stream, String name, boolean named) {
        builder.addStateStore(Journal.store(name));
        Steps steps = new Steps(journal, name, random.nextLong());
        switch (random.nextInt(7)) {
            case 0 ->
                streams.add(
                        named
                                ? stream.transform(() -> steps.transformer(GeneratedDsl::pair), Named.as(name), name)
                                : stream.transform(() -> steps.transformer(GeneratedDsl::pair), name));
            case 1 ->
                streams.add(
                        named
                                ? stream.flatTransform(
                                        () -> steps.transformer(GeneratedDsl::pairs), Named.as(name), name)
                                : stream.flatTransform(() -> steps.transformer(GeneratedDsl::pairs), name));
            case 2 ->
                streams.add(
                        named
                                ? stream.transformValues(() -> steps.withKey(GeneratedDsl::value), Named.as(name), name)
                                : stream.transformValues(() -> steps.withKey(GeneratedDsl::value), name));
            case 3 ->
                streams.add(
                        named
                                ? stream.flatTransformValues(
                                        () -> steps.withKey(GeneratedDsl::values), Named.as(name), name)
                                : stream.flatTransformValues(() -> steps.withKey(GeneratedDsl::values), name));
            case 4 -> {
                ValueTransformerSupplier<String, String> supplier = () -> steps.withoutKey(GeneratedDsl::value);
                streams.add(
                        named
                                ? stream.transformValues(supplier, Named.as(name), name)
                                : stream.transformValues(supplier, name));
            }
            case 5 -> {
                ValueTransformerSupplier<String, Iterable<String>> supplier =
                        () -> steps.withoutKey(GeneratedDsl::values);
                streams.add(
                        named
                                ? stream.flatTransformValues(supplier, Named.as(name), name)
                                : stream.flatTransformValues(supplier, name));
            }
            default -> {
                if (named) {
                    stream.process(steps::processor, Named.as(name), name);
                } else {
                    stream.process(steps::processor, name);
                }
            }
        }
    }

    private void count(KStream<String, String> stream, String name) {
        var grouped = stream.groupByKey();
        Duration span = Duration.ofMillis(10);
        KTable<?, Long> counts = switch (random.nextInt(5)) {
            case 0 -> grouped.count();
            case 1 -> grouped.windowedBy(TimeWindows.of(span)).count();
            case 2 ->
                grouped.windowedBy(TimeWindows.of(span)
                                .advanceBy(span.dividedBy(2))
                                .grace(span))
                        .count();
            case 3 -> grouped.windowedBy(SessionWindows.with(span)).count();
            default ->
                grouped.windowedBy(SlidingWindows.withTimeDifferenceAndGrace(span, Duration.ofSeconds(1)))
                        .count();
        };
        counts.toStream()
                .map((key, count) -> KeyValue.pair(key.toString(), String.valueOf(count)))
                .to(name + "-counts");
    }

    private static KeyValue<String, String> pair(String key, List<String> values) {
        return values.isEmpty() ? null : KeyValue.pair(key + values.size(), values.get(0));
    }

    private static Iterable<KeyValue<String, String>> pairs(String key, List<String> values) {
        return values.isEmpty()
                ? null
                : values.stream().map(value -> KeyValue.pair(key + "x", value)).toList();
    }

    private static String value(List<String> values) {
        return values.isEmpty() ? null : values.get(values.size() - 1);
    }

    private static Iterable<String> values(List<String> values) {
        return values.isEmpty() ? null : values;
    }
}
