package io.millrace.guard;

import io.millrace.support.JsonModule;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;

/**
 * Names how keys or values are read, without calling the deserializer: {@code Long} for one of Kafka's, {@code [Long]}
 * for a windowed key, a list or a change of those, and {@code com.example.Wrapper(Long)} for the application's own with
 * those that it holds. A name that has changed is only a reason to look at the rows, unless both are Kafka's.
 */
record Encoding(String name) {
    static final Encoding UNKNOWN = new Encoding("");

    private static final String KAFKA = "org.apache.kafka.common.serialization";
    private static final Set<String> CONTAINERS =
            Set.of(KAFKA, "org.apache.kafka.streams.kstream", "io.millrace.operator", "io.millrace.operator.join");
    private static final Set<String> BINARY = Set.of("Boolean", "Short", "Integer", "Long", "Float", "Double");
    private static final Set<String> TEXT = Set.of("String", "UUID");
    private static final int MAX_DEPTH = 3;
    private static final int MAX_LENGTH = 1_000;

    static Encoding of(Deserializer<?> deserializer) {
        String name = nameOf(deserializer, 0);
        return new Encoding(name.substring(0, Math.min(name.length(), MAX_LENGTH)));
    }

    private static String nameOf(Deserializer<?> deserializer, int depth) {
        Class<?> type = deserializer.getClass();
        Set<String> parts = depth < MAX_DEPTH ? partsOf(deserializer, depth) : new TreeSet<>();
        JsonModule.targetOf(deserializer).ifPresent(parts::add);
        if (parts.isEmpty() && isKafkas(type.getName())) {
            return type.getSimpleName().replace("Deserializer", "");
        }
        String within = String.join(",", parts);
        if (CONTAINERS.contains(type.getPackageName())) {
            return "[" + within + "]";
        }
        // The rest of the name of a lambda or a proxy differs from run to run.
        return type.getName().replaceFirst("\\$\\$.*", "") + "(" + within + ")";
    }

    private static Set<String> partsOf(Deserializer<?> deserializer, int depth) {
        Set<String> parts = new TreeSet<>();
        try {
            for (Class<?> type = deserializer.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                        Object held = field.get(deserializer);
                        if (held instanceof Deserializer<?> part) {
                            parts.add(nameOf(part, depth + 1));
                        } else if (held instanceof Serde<?> serde) {
                            parts.add(nameOf(serde.deserializer(), depth + 1));
                        }
                    }
                }
            }
        } catch (IllegalAccessException | RuntimeException | LinkageError e) {
            parts.add("?");
        }
        return parts;
    }

    static boolean isKafkas(String className) {
        return className.startsWith(KAFKA + ".");
    }

    /** Whether it is one of Kafka's that takes only bytes of one length. */
    boolean isBinary() {
        return BINARY.contains(name);
    }

    /** Whether it is one of Kafka's, with nothing around it. */
    boolean isPlain() {
        return name.matches("\\w+");
    }

    /** Whether it is Kafka's for this type, or holds that and no other. */
    boolean restsOn(String type) {
        return name.matches("([^(),]*\\()*" + type + "\\)*");
    }

    /** Whether both are Kafka's, and no row of the earlier one can mean the same to this one. */
    boolean surelyMisreads(Encoding earlier) {
        if (name.startsWith("[") && earlier.name.startsWith("[")) {
            return inner().surelyMisreads(earlier.inner());
        }
        return !equals(earlier)
                && (isBinary() || TEXT.contains(name))
                && (earlier.isBinary() || TEXT.contains(earlier.name))
                && (isBinary() || earlier.isBinary());
    }

    private Encoding inner() {
        return new Encoding(name.substring(1, Math.max(1, name.length() - 1)));
    }

    /** For messages. */
    String label() {
        return name.isEmpty() ? "another serde" : name.replaceAll("[\\[\\]]|\\(\\)", "");
    }
}
