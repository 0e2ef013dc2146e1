package io.millrace.conformance.old;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.StreamPartitioner;

/** A partitioner with only the old method. Its binary runs on Millrace, but its source does not compile there. */
@SuppressWarnings("deprecation")
public final class OldPartitioner implements Application {
    @Override
    public List<String> apply(Long seed, Path directory) {
        Journal journal = new Journal();
        StreamPartitioner<String, String> partitioner = (topic, key, value, count) -> {
            journal.add("partitioning " + key + "=" + value + " for " + topic + " among " + count);
            return key.equals("k0") ? null : 0;
        };
        var builder = new StreamsBuilder();
        builder.<String, String>stream("in")
                .through("middle", Produced.streamPartitioner(partitioner))
                .to("out");
        journal.run(builder.build(), Journal.settings(directory), new Random(seed), List.of("in"));
        return journal.lines;
    }
}
