package org.apache.kafka.streams;

import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;

/** Creates the Kafka clients of an instance. Each call returns a new client, which the engine closes. */
public interface KafkaClientSupplier {
    default Admin getAdmin(Map<String, Object> config) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement getAdmin");
    }

    Producer<byte[], byte[]> getProducer(Map<String, Object> config);

    /** Creates a consumer that joins the group and reads the input topics. */
    Consumer<byte[], byte[]> getConsumer(Map<String, Object> config);

    /** Creates a consumer that reads changelogs. */
    Consumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config);

    /** Creates a consumer that reads the topics of global stores. */
    Consumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config);
}
