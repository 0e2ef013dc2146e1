package io.millrace.conformance.broker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Makes sure that {@code verification/broker-tests} runs on what it was asked for. */
class VariantTest {
    @Test
    @EnabledIfSystemProperty(named = "clients", matches = ".+")
    void theClientsAreThoseThatWereNamed() {
        assertThat(getClass().getClassLoader().resources("org/apache/kafka/clients/consumer/KafkaConsumer.class"))
                .singleElement()
                .asString()
                .contains("kafka-clients-" + System.getProperty("clients") + ".jar");
    }
}
