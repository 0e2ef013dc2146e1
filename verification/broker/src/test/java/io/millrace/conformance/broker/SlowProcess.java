package io.millrace.conformance.broker;

import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** Answers each record slowly with the time at which it did, as a process of its own. It ends when its parent does. */
public final class SlowProcess {
    private SlowProcess() {}

    public static void main(String[] args) throws IOException {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(args[0])
                .mapValues(value -> {
                    work(Duration.ofMillis(20));
                    return Long.toString(System.currentTimeMillis());
                })
                .to(args[1]);
        try (KafkaStreams streams = new KafkaStreams(builder.build(), Processes.settingsOf(args))) {
            streams.start();
            System.in.readAllBytes();
        }
    }

    static void work(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
