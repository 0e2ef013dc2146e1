package io.millrace.frameworks;

import java.util.List;
import java.util.stream.Stream;

/** Tells which implementation of the Kafka Streams API a test runs on. */
public final class Engine {
    private Engine() {}

    /** Throws unless Millrace, and nothing else, supplies the API and the test driver to {@code user}. */
    public static void requireOnlyMillrace(Class<?> user) {
        List<String> sources = Stream.of("KafkaStreams", "TopologyTestDriver")
                .flatMap(name -> user.getClassLoader().resources("org/apache/kafka/streams/" + name + ".class"))
                .map(Object::toString)
                .toList();
        if (sources.isEmpty()
                || !sources.stream().allMatch(url -> url.matches(".*/millrace-(streams|test-utils)/.*"))) {
            throw new AssertionError("The API should come from Millrace alone, but comes from " + sources);
        }
    }
}
