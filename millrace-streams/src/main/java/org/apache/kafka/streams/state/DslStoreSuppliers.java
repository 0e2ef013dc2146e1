package org.apache.kafka.streams.state;

import java.util.Map;
import org.apache.kafka.common.Configurable;

/** Chooses the storage for the DSL's stores. Set by {@code dsl.store.suppliers.class}, or for one operator. */
public interface DslStoreSuppliers extends Configurable {
    @Override
    default void configure(Map<String, ?> configs) {}

    KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params);

    WindowBytesStoreSupplier windowStore(DslWindowParams params);

    SessionBytesStoreSupplier sessionStore(DslSessionParams params);
}
