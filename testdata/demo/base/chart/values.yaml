image: shop:1.4.0
replicas: 2
