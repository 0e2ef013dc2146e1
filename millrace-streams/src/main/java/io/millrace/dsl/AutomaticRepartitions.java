package io.millrace.dsl;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** The repartitions that operators on one stream ask for. Those that arrive at the same topic name share the topic. */
final class AutomaticRepartitions {
    private final Dsl dsl;
    private final Map<String, DslNode> byTopic = new HashMap<>();

    AutomaticRepartitions(Dsl dsl) {
        this.dsl = dsl;
    }

    /**
     * Takes three numbers, whether or not the topic is shared.
     *
     * @param named whether the base comes from the user
     */
    <K, V> DslNode below(
            DslNode parent, String base, boolean named, @Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde) {
        Repartition<K, V> repartition = Repartition.automatic(dsl.names, base, keySerde, valueSerde);
        if (!named) {
            dsl.names.unnamedRepartition(repartition.topic());
        }
        return byTopic.computeIfAbsent(repartition.topic(), topic -> repartition.addBelow(dsl, parent));
    }
}
