package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.junit.jupiter.api.Test;

class DeliveriesTest {
    @Test
    void aBrokersOwnFailureAtTheEndOfATransactionIsTriedAgainWithinTheTasksTimeOut() {
        RuntimeException failure = Deliveries.transactionFailure(
                new KafkaException(
                        "Unhandled error in EndTxnResponse: The server experienced an unexpected error when processing the request."));

        assertThat(failure)
                .isInstanceOfSatisfying(
                        RecoverableException.class,
                        setback -> assertThat(setback.kind()).isEqualTo(RecoverableException.Kind.ABORTED))
                .hasCauseInstanceOf(RetriableException.class);
    }

    @Test
    void aRefusedTransactionIsNot() {
        assertThat(Deliveries.transactionFailure(new TransactionalIdAuthorizationException("denied")))
                .isNotInstanceOf(RecoverableException.class)
                .hasMessageStartingWith("Kafka refused a transaction");
    }
}
