package io.millrace.conformance.old;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoiner;

/** The four joins on a foreign key that take a {@code Named}. */
@SuppressWarnings("deprecation")
public final class ForeignKeys implements Application {
    @Override
    public List<String> apply(Long seed, Path directory) {
        Properties settings = Journal.settings(directory);
        settings.put("bootstrap.servers", "unused:1");
        var builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
        KTable<String, String> left = builder.table("left");
        KTable<String, String> right = builder.table("right");
        Function<String, String> key = value -> "k" + value.length() % 3;
        ValueJoiner<String, String, String> joiner = (one, other) -> one + other;
        Named name = Named.as("joined");
        KTable<String, String> joined = switch ((int) (seed % 4)) {
            case 0 -> left.join(right, key, joiner, name);
            case 1 -> left.join(right, key, joiner, name, Materialized.as("result"));
            case 2 -> left.leftJoin(right, key, joiner, name);
            default -> left.leftJoin(right, key, joiner, name, Materialized.as("result"));
        };
        Map<String, String> rows = new TreeMap<>();
        joined.toStream().foreach((row, value) -> rows.compute(row, (same, old) -> value));
        Journal journal = new Journal();
        journal.run(builder.build(), settings, new Random(seed), List.of("left", "right"));
        // The steps to a result differ on purpose: see docs/reference/compatibility.md.
        journal.lines.removeIf(line -> line.contains(" with ["));
        journal.add(rows.toString());
        return journal.lines;
    }
}
