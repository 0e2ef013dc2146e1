package io.millrace.soak;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;

/** One instance of the application. It closes when its standard input ends, and exits on any error that reaches it. */
public final class ShopProcess {
    static final Duration SESSION_TIMEOUT = Duration.ofSeconds(3);
    static final String RUNNING = "The instance is running.";
    static final String FAILED = "The instance failed: ";

    private ShopProcess() {}

    /** Takes the bootstrap servers, the guarantee and the state directory. */
    public static void main(String[] arguments) throws IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            report(error);
            Runtime.getRuntime().halt(1);
        });
        var streams = new KafkaStreams(Shop.topology(), settings(arguments[0], arguments[1], arguments[2]));
        streams.setUncaughtExceptionHandler(error -> {
            report(error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.setStateListener((state, before) -> {
            if (state == KafkaStreams.State.RUNNING) {
                System.out.println(RUNNING);
            } else if (state == KafkaStreams.State.ERROR) {
                Runtime.getRuntime().halt(1);
            }
        });
        streams.start();
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(streams.close(Duration.ofMinutes(1)) ? 0 : 1);
    }

    private static Properties settings(String bootstrapServers, String guarantee, String stateDirectory) {
        var settings = new Properties();
        settings.put("application.id", Shop.ID);
        settings.put("bootstrap.servers", bootstrapServers);
        if (!guarantee.equals(Guarantee.DEFAULT.toString())) {
            settings.put("processing.guarantee", guarantee);
        }
        settings.put("state.dir", stateDirectory);
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("num.standby.replicas", 1);
        settings.put("session.timeout.ms", (int) SESSION_TIMEOUT.toMillis());
        settings.put("producer.transaction.timeout.ms", 5_000);
        // A fault then nearly always finds uncommitted work, and the broker has few transactions to write.
        settings.put("commit.interval.ms", 500);
        // Every update is emitted, and so can be checked.
        settings.put("statestore.cache.max.bytes", 0);
        // Light input would otherwise never reach the disk that the faults strike.
        settings.put("millrace.state.heap.bytes", 128 << 10);
        settings.put("rocksdb.config.setter", SmallMemtables.class);
        return settings;
    }

    private static void report(Throwable error) {
        var line = new StringBuilder(FAILED);
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            line.append(cause).append(' ');
        }
        System.out.println(line.toString().replace('\n', ' '));
        error.printStackTrace();
    }

    /** Makes RocksDB write and compact files every few seconds. */
    public static final class SmallMemtables implements RocksDBConfigSetter {
        @Override
        public void setConfig(String storeName, Options options, Map<String, Object> configs) {
            options.setWriteBufferSize(64 << 10).setArenaBlockSize(4 << 10);
        }

        @Override
        public void close(String storeName, Options options) {}
    }
}
