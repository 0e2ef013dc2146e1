package io.millrace.bench.loop;

import io.millrace.bench.data.Json;
import io.millrace.bench.data.Wire;
import io.millrace.bench.orders.Order;
import io.millrace.bench.orders.Profile;
import io.millrace.bench.orders.Revenue;
import io.millrace.bench.orders.Revenue.Product;
import io.millrace.bench.orders.Revenue.Sale;
import io.millrace.bench.orders.Revenue.Totals;
import io.millrace.bench.workload.Ports;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;

/**
 * The workloads on orders. They call the serdes as often as an engine must where none is declared lossless, but pass no
 * record through a repartition topic.
 */
final class OrderLogic implements Logic {
    private final Step step;
    private final Map<Bytes, byte[]> rows = new HashMap<>();
    private final Set<Bytes> changed = new HashSet<>();
    private final Set<String> ids = new HashSet<>();
    private final Map<String, byte[]> products = new HashMap<>();

    /** By product, the orders that were read before it. */
    private final Map<String, List<ConsumerRecord<String, String>>> early = new HashMap<>();

    private boolean emitsRows = true;

    interface Step {
        void process(OrderLogic logic, ConsumerRecord<String, String> record, Sink sink);
    }

    OrderLogic(Step step) {
        this.step = step;
    }

    @Override
    public void process(ConsumerRecord<String, String> record, Sink sink) {
        step.process(this, record, sink);
    }

    private static Order orderOf(ConsumerRecord<String, String> record) {
        return Json.read(Wire.text(record.value()), Order.class);
    }

    void filter(ConsumerRecord<String, String> record, Sink sink) {
        Order order = orderOf(record);
        if (order.countsAsLarge()) {
            sink.output(Wire.text(record.key()), Json.write(order));
        }
    }

    void profile(ConsumerRecord<String, String> record, Sink unused) {
        addToProfile(orderOf(record));
    }

    private Profile addToProfile(Order order) {
        Bytes key = Bytes.wrap(Wire.text(order.customer()));
        byte[] row = rows.get(key);
        Profile profile = (row == null ? Profile.NONE : Json.read(row, Profile.class)).with(order);
        put(key, Json.write(profile));
        return profile;
    }

    void bookkeep(ConsumerRecord<String, String> record, Sink sink) {
        emitsRows = false;
        Order order = orderOf(record);
        if (ids.add(order.id())) {
            sink.changelog(Wire.window(order.id(), record.timestamp()), Wire.number(record.timestamp()));
            sink.output(Wire.text(record.key()), Json.write(addToProfile(order)));
        }
    }

    void words(ConsumerRecord<String, String> record, Sink unused) {
        for (String word : orderOf(record).words()) {
            Bytes key = Bytes.wrap(Wire.text(word));
            byte[] row = rows.get(key);
            put(key, Wire.number(row == null ? 1 : ByteBuffer.wrap(row).getLong() + 1));
        }
    }

    void revenue(ConsumerRecord<String, String> record, Sink sink) {
        if (record.topic().equals(Ports.RIGHT)) {
            products.put(record.key(), Wire.text(record.value()));
            early.getOrDefault(record.key(), List.of()).forEach(order -> revenue(order, sink));
            early.remove(record.key());
            return;
        }
        Order order = Json.read(Json.write(orderOf(record)), Order.class);
        byte[] product = products.get(order.product());
        if (product == null) {
            early.computeIfAbsent(order.product(), first -> new ArrayList<>()).add(record);
            return;
        }
        Sale sale = Json.read(Json.write(Revenue.sale(order, Json.read(product, Product.class))), Sale.class);
        long startMs = record.timestamp() - record.timestamp() % Revenue.SIZE.toMillis();
        Bytes key = Bytes.wrap(Wire.window(sale.category(), startMs));
        byte[] row = rows.get(key);
        put(key, Json.write((row == null ? Revenue.NONE : Json.read(row, Totals.class)).with(sale)));
    }

    private void put(Bytes key, byte[] value) {
        rows.put(key, value);
        changed.add(key);
    }

    @Override
    public void flush(Sink sink) {
        for (Bytes key : changed) {
            sink.changelog(key.get(), rows.get(key));
            if (emitsRows) {
                sink.output(key.get(), rows.get(key));
            }
        }
        changed.clear();
    }
}
