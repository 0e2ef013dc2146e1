package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.streams.errors.TopologyException;

/** Where and how {@link KStream#print} writes its lines. Each change alters this object and returns it. */
public class Printed<K, V> implements NamedOperation<Printed<K, V>> {
    protected final OutputStream outputStream;
    protected String label;
    protected String processorName;
    protected KeyValueMapper<? super K, ? super V, String> mapper = (key, value) -> key + ", " + value;

    private Printed(OutputStream outputStream) {
        this.outputStream = outputStream;
    }

    protected Printed(Printed<K, V> printed) {
        this(requireNonNull(printed, "printed must not be null").outputStream);
        label = printed.label;
        processorName = printed.processorName;
        mapper = printed.mapper;
    }

    /** Prints to a file, which is created or emptied by this call. Throws {@link TopologyException} if it cannot be. */
    public static <K, V> Printed<K, V> toFile(String filePath) {
        if (requireNonNull(filePath, "filePath must not be null").isBlank()) {
            throw new TopologyException("filePath must name a file");
        }
        try {
            return new Printed<>(Files.newOutputStream(Path.of(filePath)));
        } catch (IOException e) {
            throw new TopologyException("Cannot print to " + filePath + ": " + e, e);
        }
    }

    public static <K, V> Printed<K, V> toSysOut() {
        return new Printed<>(System.out);
    }

    /** Sets what stands in brackets at the start of each line. */
    public Printed<K, V> withLabel(String label) {
        this.label = requireNonNull(label, "label must not be null");
        return this;
    }

    /** Sets how a record becomes text. The default is {@code key, value}. */
    public Printed<K, V> withKeyValueMapper(KeyValueMapper<? super K, ? super V, String> mapper) {
        this.mapper = requireNonNull(mapper, "mapper must not be null");
        return this;
    }

    @Override
    public Printed<K, V> withName(String processorName) {
        this.processorName = processorName;
        return this;
    }
}
