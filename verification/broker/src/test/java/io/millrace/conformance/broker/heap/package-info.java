package io.millrace.conformance.broker.heap;
