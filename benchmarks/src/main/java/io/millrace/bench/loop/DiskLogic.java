package io.millrace.bench.loop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.LargeUpdates;
import io.millrace.bench.workload.LargeValues;
import io.millrace.bench.workload.Scans;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** The workloads whose state exceeds the heap, straight on one RocksDB without a write-ahead log. */
final class DiskLogic implements Logic {
    /** As much as the four stores of the peer have. */
    private static final long CACHE_BYTES = 200L << 20;

    interface Step {
        void process(DiskLogic rows, ConsumerRecord<String, String> record, Sink sink) throws RocksDBException;
    }

    private final Step step;
    private final RocksDB rocks;
    private final WriteOptions unlogged;

    DiskLogic(Path directory, Step step) {
        this.step = step;
        RocksDB.loadLibrary();
        unlogged = new WriteOptions().setDisableWAL(true);
        var table = new BlockBasedTableConfig()
                .setBlockCache(new LRUCache(CACHE_BYTES))
                .setFilterPolicy(new BloomFilter());
        Options options = new Options()
                .setCreateIfMissing(true)
                .setTableFormatConfig(table)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setCompactionStyle(CompactionStyle.UNIVERSAL);
        try {
            rocks = RocksDB.open(options, directory.resolve("rows").toString());
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void process(ConsumerRecord<String, String> record, Sink sink) {
        try {
            step.process(this, record, sink);
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    void replace(ConsumerRecord<String, String> record, Sink sink) throws RocksDBException {
        byte[] key = Wire.text(record.key());
        sink.output(key, Wire.text(LargeValues.endOf(get(key))));
        put(key, record.value(), sink);
    }

    void update(ConsumerRecord<String, String> record, Sink sink) throws RocksDBException {
        byte[] key = Wire.text(record.key());
        String row = LargeUpdates.add(record.key(), record.value(), Objects.requireNonNullElse(get(key), ""));
        put(key, row, sink);
        sink.output(key, Wire.number(LargeUpdates.totalOf(row)));
    }

    void scan(ConsumerRecord<String, String> record, Sink sink) throws RocksDBException {
        String prefix = record.key() + "/";
        put(Wire.text(Scans.rowKey(prefix, record.timestamp())), record.value(), sink);
        long sum = 0;
        try (RocksIterator rows = rocks.newIterator()) {
            rows.seek(Wire.text(prefix));
            for (int i = 0;
                    i < Scans.LATEST && rows.isValid() && new String(rows.key(), UTF_8).startsWith(prefix);
                    i++) {
                sum += Event.amountOf(new String(rows.value(), UTF_8));
                rows.next();
            }
        }
        sink.output(Wire.text(record.key()), Wire.number(sum));
    }

    private @Nullable String get(byte[] key) throws RocksDBException {
        byte[] value = rocks.get(key);
        return value == null ? null : new String(value, UTF_8);
    }

    private void put(byte[] key, String row, Sink sink) throws RocksDBException {
        byte[] value = Wire.text(row);
        rocks.put(unlogged, key, value);
        sink.changelog(key, value);
    }

    @Override
    public void close() {
        rocks.close();
    }
}
