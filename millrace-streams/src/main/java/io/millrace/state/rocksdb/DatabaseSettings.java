package io.millrace.state.rocksdb;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.jspecify.annotations.Nullable;

/**
 * How to open a {@link Database}.
 *
 * @param nativeBytes for the block cache and memtables, over the whole process
 * @param appConfigs what the config setter is given
 */
public record DatabaseSettings(
        long nativeBytes, @Nullable Supplier<RocksDBConfigSetter> configSetter, Map<String, Object> appConfigs) {
    /** For reading that database and for writing a converted copy of it, which the application's setter need not hear of. */
    public DatabaseSettings forConverting(Path source) {
        Levels levels = Levels.of(source);
        return new DatabaseSettings(nativeBytes, () -> levels, Map.of());
    }

    /** Leaves out the application's configs, which may hold secrets. */
    @Override
    public String toString() {
        return "DatabaseSettings[nativeBytes=%d]".formatted(nativeBytes);
    }
}
