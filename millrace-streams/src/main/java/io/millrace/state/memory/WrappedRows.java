package io.millrace.state.memory;

import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreSpec;
import io.millrace.state.custom.RegisteredStores;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.streams.errors.ProcessorStateException;

/**
 * Opens the persistent rows behind an application's own store. They have no log, but the store around them has, so its
 * position and their files must be kept or given up together.
 */
final class WrappedRows {
    private WrappedRows() {}

    static <S> S open(
            StoreSpec spec, StoreLog outerLog, TaskFiles files, RegisteredStores registered, Supplier<S> load) {
        if (!registered.hasSavedPosition(spec.givenName())) {
            Map<Integer, LogPosition> inherited =
                    registered.isFromApache() ? files.positionsOfWrapped(spec, outerLog) : Map.of();
            registered.inherit(spec.givenName(), inherited);
            if (inherited.isEmpty()) {
                files.deleteWrapped(spec, outerLog);
            }
        } else if (files.placesOfWrapped(spec).isEmpty()) {
            registered.forget(spec.givenName());
        }
        try {
            return load.get();
        } catch (ProcessorStateException e) {
            if (!(e.getCause() instanceof UnreadableStoreException cause)) {
                throw e;
            }
            registered.forget(spec.givenName());
            files.giveUpWrapped(spec, outerLog, cause);
            return load.get();
        }
    }
}
