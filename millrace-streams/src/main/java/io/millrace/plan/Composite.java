package io.millrace.plan;

import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** A processor supplier that stands for several nodes. The last of them has the processor's name. */
public interface Composite {
    /** Takes the serde of the keys that reach it, if the DSL knows that. */
    void addTo(Graph graph, String name, List<String> parents, @Nullable Serde<?> keySerde);
}
