package io.millrace.conformance.old;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;

/** A program on the API of Kafka Streams 3.9. Its signature has only the JDK's types, so any class loader can call it. */
public interface Application extends BiFunction<Long, Path, List<String>> {
    /** Runs the variant of this seed with this state directory, and returns all that it observed. */
    @Override
    List<String> apply(Long seed, Path directory);
}
