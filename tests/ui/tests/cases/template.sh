#!/bin/sh
echo {{ greeting }}
