package io.millrace.frameworks;

import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/** The application that the frameworks run: a word count, with a repartition topic and a store. */
public final class Words {
    private Words() {}

    public static KStream<String, Long> count(KStream<String, String> lines, String store) {
        return lines.flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
                .count(Materialized.as(store))
                .toStream();
    }

    /** Counts in the store {@code counts}. */
    public static StreamsBuilder count(StreamsBuilder builder, String from, String to) {
        count(builder.stream(from, Consumed.with(Serdes.String(), Serdes.String())), "counts")
                .to(to, Produced.with(Serdes.String(), Serdes.Long()));
        return builder;
    }
}
